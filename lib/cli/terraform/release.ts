/** The release of Terraform whose language and formats Plandock follows. */
export const terraformVersion = "1.15.5";
