import { z } from "zod";

export const PAGE_SIZE = 50;

export const pageSchema = z.coerce.number().int().min(1).max(1_000_000).default(1);

/** Counts from 1. */
export type Page = number;

/** For rows that take several lines each. */
export const SHORT_PAGE_SIZE = 20;

/** Asks for one row more than a page holds, which is how `splitPage` knows of a next one. With no page, all rows. */
export const pageQuery = (page?: Page, size = PAGE_SIZE): { skip?: number; take?: number } =>
  page ? { skip: (page - 1) * size, take: size + 1 } : {};

export const splitPage = <Row>(rows: readonly Row[], size = PAGE_SIZE): { rows: Row[]; hasMore: boolean } => ({
  rows: rows.slice(0, size),
  hasMore: rows.length > size,
});

/** For a list that is sorted or filtered outside the database. */
export const takePage = <Row>(all: readonly Row[], page: Page): { rows: Row[]; hasMore: boolean } =>
  splitPage(all.slice((page - 1) * PAGE_SIZE));
