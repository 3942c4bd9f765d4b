provider "aws" {
  region                      = "eu-west-2"
  access_key                  = "test"
  secret_key                  = "planted-provider-key"
  token                       = var.session
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true

  endpoints {
    ec2 = "http://127.0.0.1:4577"
    iam = "http://127.0.0.1:4577"
    ssm = "http://127.0.0.1:4577"
    sts = "http://127.0.0.1:4577"
  }
}

variable "session" {}
