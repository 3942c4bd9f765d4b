variable "name" {
  type = string
}

variable "image" {
  type = string
}

variable "handler" {
  description = "The nginx directives that answer a request."
  type        = string
}

variable "networks" {
  type = list(string)
}

variable "ports" {
  type    = list(number)
  default = []
}

variable "volumes" {
  description = "Volume names, by the path where each is mounted."
  type        = map(string)
  default     = {}
}

variable "env" {
  type    = map(string)
  default = {}
}

resource "docker_container" "this" {
  name    = var.name
  image   = var.image
  restart = "unless-stopped"
  env     = [for name, value in var.env : "${name}=${value}"]

  upload {
    file    = "/etc/nginx/conf.d/default.conf"
    content = templatefile("${path.module}/nginx.conf.tftpl", { handler = var.handler })
  }

  dynamic "networks_advanced" {
    for_each = var.networks
    content {
      name = networks_advanced.value
    }
  }

  dynamic "ports" {
    for_each = var.ports
    content {
      internal = 80
      external = ports.value
      ip       = "127.0.0.1"
    }
  }

  dynamic "volumes" {
    for_each = var.volumes
    content {
      container_path = volumes.key
      volume_name    = volumes.value
    }
  }
}

output "url" {
  value = "http://${docker_container.this.name}"
}
