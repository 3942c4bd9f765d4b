variable "app_version" {
  description = "The tag of the shop's image. Change it to make a release."
  type        = string
  default     = "1.0.0"
}

variable "workers" {
  description = "How many workers run."
  type        = number
  default     = 2
}

variable "port" {
  description = "The proxy's port on the Docker host."
  type        = number
  default     = 8085
}
