terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker", version = "~> 4.6" }
  }
}
