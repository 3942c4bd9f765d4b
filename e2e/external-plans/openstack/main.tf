terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

provider "openstack" {
  auth_url     = "http://127.0.0.1:4577/v3"
  user_name    = "test"
  password     = "planted-password"
  tenant_name  = "test"
  domain_name  = "test"
  delayed_auth = true
}

variable "key_name" {
  default = "deploy"
}

locals {
  group = openstack_networking_secgroup_v2.web.name
}

resource "openstack_compute_keypair_v2" "deploy" {
  name = var.key_name
}

resource "openstack_networking_secgroup_v2" "web" {
  name = "web"
}

resource "openstack_compute_instance_v2" "app" {
  name            = "app"
  image_name      = "debian-12"
  flavor_name     = "small"
  key_pair        = var.key_name
  security_groups = [local.group]
}
