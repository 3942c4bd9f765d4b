"use client";
import dynamic from "next/dynamic";

export const LazyGraph = dynamic(() => import("./graph"), { ssr: false });
