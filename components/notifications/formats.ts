export const targetFormats = { slack: "Slack message", json: "Signed JSON webhook", email: "Email" };
