variable "public_key" {
  description = "The SSH key that may sign in."
  type        = string
}

variable "zone" {
  type    = string
  default = "ru-central1-a"
}

data "yandex_compute_image" "ubuntu" {
  family = "ubuntu-2404-lts"
}

resource "yandex_vpc_network" "app" {
  name = "app"
}

resource "yandex_vpc_subnet" "app" {
  name           = "app"
  zone           = var.zone
  network_id     = yandex_vpc_network.app.id
  v4_cidr_blocks = ["10.6.0.0/24"]
}

resource "yandex_compute_instance" "app" {
  name        = "app"
  zone        = var.zone
  platform_id = "standard-v3"
  metadata    = { ssh-keys = "ubuntu:${var.public_key}" }

  resources {
    cores  = 2
    memory = 2
  }

  boot_disk {
    initialize_params {
      image_id = data.yandex_compute_image.ubuntu.id
    }
  }

  network_interface {
    subnet_id = yandex_vpc_subnet.app.id
    nat       = true
  }

  # Otherwise each new image in the family would replace the machine.
  lifecycle {
    ignore_changes = [boot_disk[0].initialize_params[0].image_id]
  }
}

output "address" {
  value = yandex_compute_instance.app.network_interface[0].nat_ip_address
}
