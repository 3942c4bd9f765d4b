variable "network" {
  type = string
}

resource "random_password" "this" {
  length  = 24
  special = false
}

resource "docker_image" "postgres" {
  name         = "postgres:17-alpine"
  keep_locally = true
}

resource "docker_volume" "this" {
  name = "shop-data"
}

resource "docker_container" "this" {
  name    = "shop-db"
  image   = docker_image.postgres.image_id
  restart = "unless-stopped"
  env     = ["POSTGRES_USER=shop", "POSTGRES_PASSWORD=${random_password.this.result}"]

  volumes {
    container_path = "/var/lib/postgresql/data"
    volume_name    = docker_volume.this.name
  }

  networks_advanced {
    name = var.network
  }
}

resource "docker_image" "redis" {
  name         = "redis:8-alpine"
  keep_locally = true
}

resource "docker_container" "cache" {
  name    = "shop-cache"
  image   = docker_image.redis.image_id
  restart = "unless-stopped"

  networks_advanced {
    name = var.network
  }
}

output "url" {
  value     = "postgres://shop:${random_password.this.result}@${docker_container.this.name}/shop"
  sensitive = true
}

output "cache_url" {
  value = "redis://${docker_container.cache.name}"
}
