variable "store_password" {
  description = "Any text will do. It is masked wherever it would show."
  type        = string
  sensitive   = true
}

variable "port" {
  description = "The web tier's port on the Docker host."
  type        = number
  default     = 8084
}

resource "docker_image" "nginx" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}

resource "docker_network" "front" {
  name = "tiers-front"
}

resource "docker_network" "back" {
  name     = "tiers-back"
  internal = true
}

resource "docker_volume" "store" {
  name = "tiers-store"
}

module "store" {
  source = "./modules/service"

  name     = "tiers-store"
  image    = docker_image.nginx.image_id
  networks = [docker_network.back.name]
  volumes  = { "/data" = docker_volume.store.name }
  env      = { PASSWORD = var.store_password }
  handler  = "default_type text/plain; return 200 'Three tiers answered.';"
}

module "api" {
  source = "./modules/service"

  name     = "tiers-api"
  image    = docker_image.nginx.image_id
  networks = [docker_network.front.name, docker_network.back.name]
  env      = { STORE_URL = module.store.url, STORE_PASSWORD = var.store_password }
  handler  = "set $next ${module.store.url}; proxy_pass $next;"
}

module "web" {
  source = "./modules/service"

  name     = "tiers-web"
  image    = docker_image.nginx.image_id
  networks = [docker_network.front.name]
  ports    = [var.port]
  handler  = "set $next ${module.api.url}; proxy_pass $next;"
}

output "url" {
  value = "http://127.0.0.1:${var.port}/"
}
