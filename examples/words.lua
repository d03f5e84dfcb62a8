-- Finds the commonest words in a text. One line does far more work than it
-- needs to, and the profile shows which.

local stop_words = "a an and as at be by for from in is it of on or the to was"

---@param word string
---@return boolean
local function is_stop_word(word)
  for stop_word in stop_words:gmatch("%a+") do
    if word == stop_word then return true end
  end
  return false
end

---@param text string
---@return table<string, integer>
local function count_words(text)
  local counts = {}
  for word in text:lower():gmatch("%a+") do
    if not is_stop_word(word) then
      counts[word] = (counts[word] or 0) + 1
    end
  end
  return counts
end

---@param counts table<string, integer>
---@return string[] words the commonest first
local function rank(counts)
  local words = {}
  for word in pairs(counts) do
    words[#words + 1] = word
  end
  table.sort(words, function(left, right)
    if counts[left] == counts[right] then return left < right end
    return counts[left] > counts[right]
  end)
  return words
end

local paragraph = [[
The ferry left the harbour at dawn, and the harbour was quiet again. By noon
fog lay on the water; the ferry sounded its horn, waited for an answer from
the harbour, and crept home.
]]

local counts = count_words(paragraph:rep(9000))
local words = rank(counts)
for place = 1, 3 do
  print(counts[words[place]], words[place])
end
