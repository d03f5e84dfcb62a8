---@meta lineprof
-- The module's types for the Lua language server. To use them, add this folder
-- to `workspace.library` in your .luarc.json.
-- luacheck: no unused

---How to record. `lineprof run` and LINEPROF take the same options.
---@class (exact) lineprof.Options
---@field out? string Save the profile as this file when recording ends.
---@field listing? string Write the annotated source here; - is standard error.
---@field quiet? boolean Print no summary.
---@field engine? "auto"|"dispatch"|"hook"|"sample"|"remote" How to measure.
---@field clock? "wall"|"cpu" Wall time includes waiting; CPU time does not.
---@field memory? boolean Also record allocations and the size of the heap.
---@field live? boolean Also record what each line keeps alive. Implies memory.
---@field rate? integer Sample this often a second, instead of backing off.
---@field wrapped? boolean Record only inside functions given to `wrap`.
---@field span? string|string[] Make each call of these functions a span.
---@field delay? number Wait this many seconds before recording.
---@field every? number Seconds between saved snapshots.
---@field signal? "USR1"|"USR2"|"HUP"|"QUIT"|"WINCH"|"PROF" Toggles recording.
---@field windows? boolean With signal, also save each stretch by itself.
---@field max_sources? integer The most distinct files and chunks to keep.
---@field max_depth? integer The most frames of one stack to follow.
---@field max_paths? integer The most distinct call paths to keep.

---What to show. `lineprof report` takes the same options.
---@class (exact) lineprof.View
---@field include? string|string[] Show only files that match these globs.
---@field exclude? string|string[] Hide files that match these globs.
---@field all? boolean Fold nothing: list whole files.
---@field top? integer How many of the hottest lines and functions to rank.
---@field threshold? number Fold code below this percentage of the time.
---@field color? "auto"|"always"|"never" Colour by heat.

---A finished profile.
---@class lineprof.Profile
local Profile = {}

---Returns the hottest lines and functions, then the annotated source.
---@param view? lineprof.View
---@return string
---@nodiscard
function Profile:listing(view) end

---Returns the figures per line and function, as JSON.
---@param view? lineprof.View
---@return string
---@nodiscard
function Profile:json(view) end

---Saves the profile for `lineprof report`, or raises an error.
---@param path string
---@return true
function Profile:save(path) end

---One frame, request or job. It can be a to-be-closed variable.
---@class lineprof.Span
local Span = {}

---Ends the span. Calling it again does nothing.
function Span:finish() end

---A line profiler. It is dormant until `start`, unless LINEPROF is on.
---@class lineprof
---@field version string Such as "1.0.0".
local lineprof = {}

---Starts recording. Raises an error if a recording is running.
---@param options? lineprof.Options
function lineprof.start(options) end

---Ends the recording. Raises an error if none is running.
---@return lineprof.Profile
function lineprof.stop() end

---Returns the profile so far, while recording goes on. Raises an error if no
---recording is running.
---@return lineprof.Profile
---@nodiscard
function lineprof.snapshot() end

---Leaves out what runs from now until `resume`.
function lineprof.pause() end

---Records again after `pause`.
function lineprof.resume() end

---Whether a recording has started and not stopped. It may be paused.
---@return boolean
---@nodiscard
function lineprof.running() end

---Begins a span of the running coroutine. Without a recording it does nothing.
---@param name string Spans of one name are compared with each other.
---@return lineprof.Span
---@nodiscard
function lineprof.span(name) end

---Under the option `wrapped`, returns a function that records while `callable`
---runs. Otherwise returns `callable` itself.
---@generic Callable
---@param callable Callable
---@return Callable
---@nodiscard
function lineprof.wrap(callable) end

return lineprof
