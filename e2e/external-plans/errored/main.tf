resource "terraform_data" "first" {
  input = "a"
}

resource "terraform_data" "second" {
  input = terraform_data.first.input

  lifecycle {
    precondition {
      condition     = terraform_data.first.input == "b"
      error_message = "The first must be b."
    }
  }
}
