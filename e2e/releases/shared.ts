export const RELEASES = "e2e/releases";
export const KEY = "the key of every release's fixture";
export const PERSON = { email: "planner@example.com", password: "the password of every fixture" };

export const volumes = (...names) =>
  names.map((name) => `resource "docker_volume" "${name}" { name = "${name}" }\n`).join("");

export const configuration = (stage) => `variable "secret" {
  sensitive = true
  default   = "from the default"
}
resource "random_password" "kept" { length = 12 }
resource "terraform_data" "stage" {
  count = 2
  input = { stage = "${stage}", secret = var.secret }
}
output "stage" { value = "${stage}" }
`;
