# in-module.jsonl was recorded with `terraform console` in this folder, where a variable with no value is unknown.
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}

variable "s" { type = string }
variable "n" { type = number }
variable "b" { type = bool }
variable "any" { type = any }
variable "l" { type = list(string) }
variable "set" { type = set(string) }
variable "m" { type = map(string) }
variable "o" { type = object({ a = string, b = number }) }
variable "t" { type = tuple([string, number]) }
variable "lo" { type = list(object({ a = string })) }

variable "e" {
  type      = string
  default   = "fleeting"
  ephemeral = true
}
