resource "docker_network" "edge" {
  name = "shop-edge"
}

resource "docker_network" "backend" {
  name     = "shop-backend"
  internal = true
}

module "database" {
  source = "./modules/database"

  network = docker_network.backend.name
}

module "app" {
  source = "./modules/app"

  context = "${path.module}/app"
  tag     = var.app_version
  workers = var.workers
  edge    = docker_network.edge.name
  backend = docker_network.backend.name
  env = {
    DATABASE_URL = module.database.url
    CACHE_URL    = module.database.cache_url
  }
}

module "proxy" {
  source = "./modules/proxy"

  network  = docker_network.edge.name
  port     = var.port
  upstream = module.app.url
}

module "monitoring" {
  source = "./modules/monitoring"

  edge    = docker_network.edge.name
  backend = docker_network.backend.name
  config  = file("${path.module}/config/prometheus.yml")
}

output "url" {
  value = "http://127.0.0.1:${var.port}/"
}
