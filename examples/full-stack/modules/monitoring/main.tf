variable "edge" {
  type = string
}

variable "backend" {
  type = string
}

variable "config" {
  description = "The text of prometheus.yml."
  type        = string
}

resource "docker_image" "prometheus" {
  name         = "prom/prometheus:v3.5.0"
  keep_locally = true
}

resource "docker_volume" "prometheus" {
  name = "shop-metrics"
}

resource "docker_container" "prometheus" {
  name    = "shop-prometheus"
  image   = docker_image.prometheus.image_id
  restart = "unless-stopped"

  upload {
    file    = "/etc/prometheus/prometheus.yml"
    content = var.config
  }

  volumes {
    container_path = "/prometheus"
    volume_name    = docker_volume.prometheus.name
  }

  networks_advanced {
    name = var.backend
  }
}

resource "docker_image" "grafana" {
  name         = "grafana/grafana:12.1.0"
  keep_locally = true
}

resource "docker_volume" "grafana" {
  name = "shop-dashboards"
}

resource "docker_container" "grafana" {
  name    = "shop-grafana"
  image   = docker_image.grafana.image_id
  restart = "unless-stopped"

  ports {
    internal = 3000
    external = 3085
    ip       = "127.0.0.1"
  }

  volumes {
    container_path = "/var/lib/grafana"
    volume_name    = docker_volume.grafana.name
  }

  networks_advanced {
    name = var.edge
  }

  networks_advanced {
    name = var.backend
  }
}
