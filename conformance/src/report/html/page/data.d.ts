// The JSON that the page is drawn from. `Report` is report.json, as far as the page reads it.

export type Data = ReportData | TraceData;

export interface ReportData {
  report: Report;
  conclusion: string;
  seed: string | null;
  rules: Catalogue;
  findings: Timeline[];
  doubts: Timeline[];
}

export interface TraceData {
  name: string;
  provider: string | null;
  rules: Catalogue;
  timeline: Timeline;
}

export type Catalogue = Record<
  string,
  { area: string; level: string; section: string; statement: string; unjudged: string | null }
>;

export interface Report {
  verdict: string;
  provider: string;
  product: string;
  jms: string;
  strict: boolean;
  assumptions: Record<string, string | number | boolean>;
  traces: number;
  steps: number;
  crashes: number;
  seconds: number;
  rules: RuleResult[];
  findings: Finding[];
  doubts: Doubt[];
  stale: Expected[];
  limits: { name: string; reason: string }[];
  incidents: string[];
  departures: string[];
  behaviours: { question: string; answer: string | null }[];
}

export interface RuleResult {
  id: string;
  status: string;
  exercised: number;
}

export interface Expected {
  rule: string;
  title: string;
  reason: string;
  link: string;
}

export interface Finding {
  rule: string;
  also: string[];
  level: string;
  shape: string;
  harm: string;
  trigger: string[];
  defect: string | null;
  selected: boolean;
  waited: number | null;
  expected: Expected | null;
  steps: number;
  trace: string;
  reproducer: string | null;
  bug_report: string | null;
  occurrences: number;
  shrunk_from: number | null;
  minimal: boolean;
  reproduced: { times: number; of: number } | null;
  thread_dump: string | null;
}

export interface Doubt {
  rule: string | null;
  shape: string | null;
  expected: Expected | null;
  reason: string;
  occurrences: number;
  trace: string | null;
}

export interface Timeline {
  columns: Column[];
  steps: Frame[];
  failures: Failure[];
  judged: number;
  unjudged: string | null;
}

export interface Column {
  kind: "session" | "queue" | "topic";
  id: string;
  connection?: string;
  mode?: string | null;
}

export interface Frame {
  call: string;
  outcome: string | null;
  headers?: string;
  on?: string;
  mark?: string;
  arrows?: Arrow[];
  changes: { key: string; part?: Part }[];
}

export interface Arrow {
  kind: "sent" | "offered" | "delivered" | "looked" | "undone";
  session: string;
  destination: string;
  label: string;
}

export interface Failure {
  step: number;
  rule: string;
  also: string[];
  level: string;
  proven: boolean;
  shape: string;
  allowed: string;
  because: { step: number; did: string }[];
  assumptions: string[];
}

export type Part =
  | { kind: "connection"; started?: boolean; client_id?: string; broken?: "cut" | "crash" }
  | {
      kind: "session";
      connection: string;
      mode: string;
      closed?: boolean;
      received?: Messages;
      sent?: Messages;
      incomplete?: Messages;
      held?: string;
    }
  | { kind: "consumer"; session: string; reads: string; selector?: string; listening?: boolean }
  | {
      kind: "store";
      destination: string;
      durable?: boolean;
      shared?: string;
      selector?: string;
      no_local?: boolean;
      waiting?: Messages;
      unsure: number;
    }
  | { kind: "branch"; session: string; phase: string }
  | { kind: "task"; call: string; on?: string };

export interface Messages {
  count: number;
  oldest: Entry[];
  newest?: Entry[];
}

export interface Entry {
  id: string;
  arrives?: "should" | "may";
  seen?: boolean;
  non_persistent?: boolean;
  expires?: boolean;
  delayed?: boolean;
  branch?: string;
}

/** A finding, a doubt or a lone trace, as the page presents it. */
export interface Case {
  id: string;
  badge: string;
  rule: string | null;
  rules: string[];
  title: string;
  facts: string[];
  files: [label: string, path: string | null][];
  expected: Expected | null;
  threads: string | null;
  /** The step that matters most. */
  opensAt: number;
  timeline: Timeline;
}
