# terraform.tfstate is what Terraform 1.15.5 wrote when it applied this, with the volume's folder made the usual one.
terraform {
  required_providers {
    docker = {
      source = "kreuzwerker/docker"
    }
  }
}

resource "random_password" "db" {
  length  = 20
  special = false
}

resource "docker_image" "nginx" {
  name = "nginx:1.27-alpine"
}

resource "docker_volume" "pages" {
  name = "pages"
}

resource "docker_container" "web" {
  name  = "web"
  image = docker_image.nginx.image_id
  env   = ["PASSWORD=${random_password.db.result}"]

  ports {
    internal = 80
    external = 8080
  }

  volumes {
    volume_name    = docker_volume.pages.name
    container_path = "/pages"
  }
}

output "url" {
  value = "http://127.0.0.1:${docker_container.web.ports[0].external}/"
}
