import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Toaster } from "sonner";
import "./globals.css";

export const metadata: Metadata = { title: { template: "%s · Plandock", default: "Plandock" }, icons: "/icon.svg" };

// Each page's scripts carry that request's nonce, so none can be rendered ahead.
export const dynamic = "force-dynamic";

export default function RootLayout({ children }: Readonly<{ children: ReactNode }>): ReactNode {
  return (
    <html lang="en">
      <body className="bg-canvas font-sans text-base text-ink antialiased">
        {children}
        <Toaster theme="system" position="top-center" closeButton />
      </body>
    </html>
  );
}
