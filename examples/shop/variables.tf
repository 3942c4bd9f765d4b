variable "stage" {
  description = "dev or prod. Only prod runs a backup."
  type        = string
  default     = "dev"

  validation {
    condition     = contains(["dev", "prod"], var.stage)
    error_message = "The stage must be dev or prod."
  }
}

variable "sites" {
  description = "One web server for each."
  type        = map(object({ port = number, heading = string }))
  default = {
    cart   = { port = 8081, heading = "Your cart" }
    search = { port = 8082, heading = "Find a product" }
  }
}

variable "workers" {
  description = "How many background workers to run."
  type        = number
  default     = 2
}
