variable "greeting" {
  description = "What the page says."
  type        = string
  default     = "Hello from Plandock"
}

variable "port" {
  description = "The port on the Docker host."
  type        = number
  default     = 8080
}

resource "docker_image" "nginx" {
  name         = "nginx:1.28-alpine"
  keep_locally = true
}

resource "docker_container" "web" {
  name  = "first-web"
  image = docker_image.nginx.image_id

  ports {
    internal = 80
    external = var.port
    ip       = "127.0.0.1"
  }

  upload {
    file    = "/usr/share/nginx/html/index.html"
    content = "<h1>${var.greeting}</h1>"
  }
}

output "url" {
  value = "http://127.0.0.1:${docker_container.web.ports[0].external}/"
}
