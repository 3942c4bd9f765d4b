locals {
  labels = { app = "shop", stage = var.stage }
}

resource "docker_image" "nginx" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}

resource "docker_image" "alpine" {
  name         = "alpine:3.22"
  keep_locally = true
}

resource "docker_network" "shop" {
  name = "shop"
}

resource "docker_container" "web" {
  for_each = var.sites

  name  = "shop-${each.key}"
  image = docker_image.nginx.image_id

  ports {
    internal = 80
    external = each.value.port
    ip       = "127.0.0.1"
  }

  networks_advanced {
    name = docker_network.shop.name
  }

  upload {
    file    = "/usr/share/nginx/html/index.html"
    content = "<h1>${each.value.heading}</h1>"
  }

  dynamic "labels" {
    for_each = local.labels
    content {
      label = labels.key
      value = labels.value
    }
  }
}

resource "docker_container" "worker" {
  count = var.workers

  name    = "shop-worker-${count.index}"
  image   = docker_image.alpine.image_id
  command = ["sleep", "infinity"]

  networks_advanced {
    name = docker_network.shop.name
  }
}

resource "docker_container" "backup" {
  count = var.stage == "prod" ? 1 : 0

  name    = "shop-backup"
  image   = docker_image.alpine.image_id
  command = ["sleep", "infinity"]
}

output "urls" {
  value = { for name, site in docker_container.web : name => "http://127.0.0.1:${site.ports[0].external}/" }
}

output "workers" {
  value = docker_container.worker[*].name
}
