variable "network" {
  type = string
}

variable "port" {
  type = number
}

variable "upstream" {
  type = string
}

resource "docker_image" "this" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}

resource "docker_container" "this" {
  name    = "shop-proxy"
  image   = docker_image.this.image_id
  restart = "unless-stopped"

  upload {
    file    = "/etc/nginx/conf.d/default.conf"
    content = templatefile("${path.module}/nginx.conf.tftpl", { upstream = var.upstream })
  }

  ports {
    internal = 80
    external = var.port
    ip       = "127.0.0.1"
  }

  networks_advanced {
    name = var.network
  }
}
