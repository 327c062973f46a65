---@meta
-- The parts of docs/protocol.md that the plugin reads. Lines count from 0.

---@class heatline.Problem
---@field code string
---@field severity 'error'|'warning'|'note'
---@field message string
---@field cause string
---@field remedy string
---@field share? number

---@class heatline.Filter
---@field pid? integer
---@field tid? integer
---@field command? string
---@field from? number
---@field to? number
---@field function? string
---@field without? string[]
---@field withoutThreads? integer[]

---@class heatline.Timeline
---@field seconds number
---@field rows { label: string, detail: string, sparkline: string, tid?: integer }[]

---@class heatline.View
---@field enabled boolean
---@field probes boolean
---@field event string
---@field moreEvents string[]
---@field metric 'total'|'withInlined'|'self'
---@field relativeTo 'profile'|'function'
---@field compareBy 'weight'|'share'
---@field minPercent number
---@field showStale boolean
---@field filter heatline.Filter

---@class heatline.Event
---@field name string
---@field samples integer
---@field parts? string[] The recorded events that this one is the sum of.

---@class heatline.Status
---@field state 'empty'|'waiting'|'loading'|'ready'|'failed'
---@field summary string
---@field summaryParts string[]
---@field revision integer
---@field profile? string
---@field baseline? string
---@field events heatline.Event[]
---@field view heatline.View
---@field problems heatline.Problem[]

---A row of a picker.
---@class heatline.Choice
---@field label string
---@field figure? string
---@field text? string
---@field detail? string

---A row that may lead to a source line.
---@class heatline.Item: heatline.Choice
---@field uri? string
---@field line? integer
---@field function? string
---@field inlined? boolean
---@field recursive? boolean
---@field figure string
---@field count { samples: integer }
---@field restored? { samples: integer }
---@field via? string
---@field note? string
---@field lines? heatline.Item[]

---@class heatline.Label
---@field line integer
---@field label string

---@class heatline.Line: heatline.Label
---@field heat integer
---@field change? 'better'|'worse'|'same'
---@field stale? boolean

---@class heatline.FunctionTotal: heatline.Label
---@field staleReason? string

---@class heatline.Published
---@field uri string
---@field version integer

---@class heatline.Annotations: heatline.Published
---@field stale boolean
---@field staleReason? string
---@field comparing? boolean
---@field lines heatline.Line[]
---@field functions heatline.FunctionTotal[]
---@field loops heatline.Label[]

---@class heatline.Copy: heatline.Choice
---@field copy string

---The instructions of the first of `copies`. A row's `places` index the list of that name, from 0.
---@class heatline.Assembly
---@field copies heatline.Copy[]
---@field rows { text: string, heat?: integer, jump?: integer, places: integer[] }[]
---@field places { uri: string, line: integer }[]
---@field folds { first: integer, last: integer }[]
---@field hottest integer

---@class heatline.ProbeCommand
---@field tool 'perf'|'bpftrace'|'tracefs'
---@field label string
---@field text string

---@class heatline.ProbeLine: heatline.Item
---@field line integer
---@field sites { kind: 'entry'|'statement'|'inline-call' }[]
---@field commands heatline.ProbeCommand[]

---@class heatline.Probes: heatline.Published
---@field lines heatline.ProbeLine[]

---@class heatline.Candidate: heatline.Choice
---@field frames heatline.Item[]
---@field message? string Why the candidate has no frames

---@class heatline.Recording
---@field arguments string[] The program and its arguments
---@field cwd string
---@field refusal? string
---@field remedyCommand? string The shell command that ends the refusal
---@field question? string What to tell the user before runs are counted
---@field choices? { label: string, arguments: string[] }[] The ways to go on

---@class heatline.Probe: lsp.TextDocumentPositionParams
---@field wholeFunction boolean
