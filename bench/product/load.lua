-- For wrk: sends each line of a file in turn, and counts the replies that hold other rows.
-- A line is a data hash, a space and a request's body.

local threads, requests, hashes, turn = {}, {}, {}, 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  for line in io.lines(arguments[1]) do
    local hash, body = line:match("^(%x+) (.*)$")
    hashes[hash] = true
    table.insert(requests, wrk.format("POST", nil, nil, body))
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, _, body)
  local _, before = body:find('"data_hash":"', 1, true)
  if status ~= 200 or not before or not hashes[body:sub(before + 1, before + 32)] then
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"answers": %d, "seconds": %f, "failed": %d, "p99_ms": %f}',
    summary.requests, summary.duration / 1e6, failed, latency:percentile(99) / 1e3))
end
