// The JSON that the page is drawn from. `Report` is report.json, as far as the page reads it.

export type Data = ReportData | TraceData;

export interface ReportData {
  report: Report;
  conclusion: string;
  seed: string | null;
  scope: string | null;
  answers: Answer[];
  caveats: string[];
  areas: [id: string, title: string][];
  /** The sentence of each. */
  features: Record<string, string>;
  rules: Catalogue;
  /** For each defect, the places of its findings. The first stands for it. */
  members: number[][];
  findings: Exhibit[];
  doubts: Exhibit[];
}

export interface Answer {
  harm: string;
  question: string;
  reply: string;
  says: string;
  details: string;
  brief: string;
}

export interface Exhibit {
  timeline: Timeline;
  areas: string[];
  /** The command, or those to choose from if the report does not say how it was run. */
  replay: string[];
  files: Attachment[];
}

export interface Attachment {
  label: string;
  path: string;
  text: string | null;
}

export interface TraceData {
  name: string;
  provider: string | null;
  rules: Catalogue;
  timeline: Timeline;
  opens_on: number | null;
}

export type Catalogue = Record<string, Rule>;

export interface Rule {
  area: string;
  level: string;
  section: string;
  /** That of the first section which it cites. */
  address: string;
  statement: string;
  freedoms: { id: string; meaning: string; statement: string }[];
  unjudged: string | null;
}

export interface Report {
  verdict: string;
  complete: boolean;
  provider: string;
  product: string;
  jms: string;
  strict: boolean;
  assumptions: Record<string, string | number | boolean>;
  traces: number;
  probes: number;
  steps: number;
  crashes: number;
  loads: number;
  seconds: number;
  rules: RuleResult[];
  defects: Defect[];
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

export interface Defect {
  id: string;
  level: string;
  harm: string;
  rule: string;
  title: string;
  trigger: string[];
  expected: boolean;
  cure: Cure | null;
}

export interface Cure {
  name: string;
  advice: string;
  cost: string;
  provider: string;
}

export interface Finding {
  rule: string;
  also: string[];
  level: string;
  shape: string;
  harm: string;
  trigger: string[];
  attribution: string;
  defect: string | null;
  selected: boolean;
  waited: number | null;
  expected: Expected | null;
  unlike_listed?: string;
  steps: number;
  trace: string;
  occurrences: number;
  shrunk_from: number | null;
  minimal: boolean;
  reproduced: { times: number; of: number } | null;
  thread_dump: string | null;
  stack_trace: { step: number; text: string } | null;
}

export interface Doubt {
  rule: string | null;
  shape: string | null;
  harm: string | null;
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
export interface Case extends Exhibit {
  /** What names it in an address: its trace's file, such as `TX-006-1`. */
  id: string;
  badges: string[];
  rule: string | null;
  title: string;
  facts: string[];
  /** The features, with a word for how far they are known to be the cause. */
  trigger: { term: string; features: string[] } | null;
  expected: Expected | null;
  /** What the provider told of its insides, each under a heading. */
  dumps: { heading: string; text: string }[];
  /** The step that matters most. */
  opensAt: number;
}

/** A line of the report: a defect, a finding that belongs to none, or a doubt. */
export interface Item {
  kind: "defect" | "other failure" | "doubt";
  /** What names it in an address, such as `defect=3f9a1c`. */
  place: string;
  id: string;
  group: string;
  /** What its line says after the title. */
  marks: string[];
  cure: Cure | null;
  /** The first stands for it. */
  cases: [Case, ...Case[]];
  /** The worst comes first. */
  harms: string[];
  features: string[];
  areas: string[];
  rules: string[];
  /** What a search looks at, beside the words of its harms, features, areas and rules. */
  text: string;
}

export type Filter = Record<"q" | "harm" | "feature" | "area" | "status", string>;
