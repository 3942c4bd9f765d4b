variable "context" {
  description = "The folder with the shop's Dockerfile."
  type        = string
}

variable "tag" {
  type = string
}

variable "workers" {
  type = number
}

variable "edge" {
  type = string
}

variable "backend" {
  type = string
}

variable "env" {
  type = map(string)
}

locals {
  env = [for name, value in var.env : "${name}=${value}"]
}

resource "docker_image" "this" {
  name = "acme/shop:${var.tag}"

  build {
    context    = var.context
    build_args = { VERSION = var.tag }
  }
}

resource "docker_container" "web" {
  name    = "shop-web"
  image   = docker_image.this.image_id
  restart = "unless-stopped"
  env     = local.env

  healthcheck {
    test     = ["CMD", "wget", "-q", "--spider", "http://127.0.0.1/"]
    interval = "2s"
    timeout  = "5s"
    retries  = 3
  }

  networks_advanced {
    name = var.edge
  }

  networks_advanced {
    name = var.backend
  }
}

resource "docker_container" "worker" {
  count = var.workers

  name    = "shop-worker-${count.index + 1}"
  image   = docker_image.this.image_id
  restart = "unless-stopped"
  env     = concat(local.env, ["ROLE=worker"])

  networks_advanced {
    name = var.backend
  }
}

output "url" {
  value = "http://${docker_container.web.name}"
}
