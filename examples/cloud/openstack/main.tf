variable "public_key" {
  description = "The SSH key that may sign in."
  type        = string
}

variable "image" {
  type    = string
  default = "debian-12"
}

variable "flavor" {
  type    = string
  default = "m1.small"
}

resource "openstack_compute_keypair_v2" "deploy" {
  name       = "deploy"
  public_key = var.public_key
}

resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  name       = "app"
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.5.0.0/24"
}

resource "openstack_compute_instance_v2" "app" {
  name        = "app"
  image_name  = var.image
  flavor_name = var.flavor
  key_pair    = openstack_compute_keypair_v2.deploy.name

  # Through the subnet, as an instance cannot join a network that has none yet.
  network {
    uuid = openstack_networking_subnet_v2.app.network_id
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  name = "data"
  size = 20
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.app.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}

output "address" {
  value = openstack_compute_instance_v2.app.access_ip_v4
}
