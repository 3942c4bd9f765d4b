variable "release" {
  description = "Change it to roll out a new app container."
  type        = string
  default     = "1"
}

variable "broken" {
  description = "Turn it on to ship a bad release, whose app listens on the wrong port."
  type        = bool
  default     = false
}

variable "port" {
  description = "The proxy's port on the Docker host."
  type        = number
  default     = 8083
}

resource "docker_image" "nginx" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}

resource "docker_network" "front" {
  name = "no-downtime"
}

# Two containers cannot share a name, so each release gets its own.
resource "random_id" "app" {
  byte_length = 2
  keepers     = { release = var.release, broken = var.broken }
}

resource "docker_container" "app" {
  name  = "no-downtime-app-${random_id.app.hex}"
  image = docker_image.nginx.image_id
  wait  = true

  # Old and new both answer to this name while they overlap.
  networks_advanced {
    name    = docker_network.front.name
    aliases = ["app"]
  }

  upload {
    file    = "/usr/share/nginx/html/index.html"
    content = "<h1>Release ${var.release}</h1>"
  }

  dynamic "upload" {
    for_each = var.broken ? [8080] : []
    content {
      file    = "/etc/nginx/conf.d/default.conf"
      content = "server { listen ${upload.value}; }"
    }
  }

  healthcheck {
    test     = ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1/"]
    interval = "2s"
  }

  lifecycle {
    create_before_destroy = true
  }
}

# The proxy holds the port, and is not touched by a release.
resource "docker_container" "proxy" {
  name  = "no-downtime-proxy"
  image = docker_image.nginx.image_id

  ports {
    internal = 80
    external = var.port
    ip       = "127.0.0.1"
  }

  networks_advanced {
    name = docker_network.front.name
  }

  upload {
    file    = "/etc/nginx/conf.d/default.conf"
    content = file("${path.module}/proxy.conf")
  }
}

output "url" {
  value = "http://127.0.0.1:${docker_container.proxy.ports[0].external}/"
}
