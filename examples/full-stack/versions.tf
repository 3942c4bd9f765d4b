terraform {
  required_providers {
    docker = { source = "kreuzwerker/docker", version = "~> 4.6" }
    random = { source = "hashicorp/random", version = "~> 3.7" }
  }
}
