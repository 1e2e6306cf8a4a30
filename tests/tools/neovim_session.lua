-- Use a second Neovim as a person would, by its keys: `nvim -l neovim_session.lua FILE STEPS`.
local PATIENCE = 30000
local file, steps = unpack(arg)
local editor = vim.fn.jobstart({ vim.v.progpath, "--embed", "--headless", "--clean", "-u", vim.fs.normalize("~/init.lua"), file }, { rpc = true })

local function ask(code, ...) return vim.rpcrequest(editor, "nvim_exec_lua", code, { ... }) end

function press(keys) vim.rpcrequest(editor, "nvim_input", keys) end

function await(code, argument)
  local answer
  local function has_answer()
    answer = ask(code, argument)
    return answer ~= vim.NIL and answer ~= false
  end
  assert(vim.wait(PATIENCE, has_answer, 20), "waited in vain for: " .. code)
  return answer
end

local FINDING = "local id = ...; local found = vim.iter(vim.diagnostic.get()):find(function(one) return one.code == id end); "

function go_to_finding(check)
  local place = await(FINDING .. "return found and { found.lnum + 1, found.col }", check)
  ask("vim.api.nvim_win_set_cursor(0, ...)", place)
end

function await_gone(check) await(FINDING .. "return not found", check) end

function hover()
  press("K")
  local window = await("return vim.b.lsp_floating_preview")
  return table.concat(ask("return vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(...), 0, -1, true)", window), "\n")
end

function choose_completion(label)
  local labels = await([[return vim.fn.pumvisible() == 1 and vim.tbl_map(function(item) return item.abbr end, vim.fn.complete_info().items)]])
  vim.rpcrequest(editor, "nvim_select_popupmenu_item", vim.fn.index(labels, label), true, true, vim.empty_dict())
  await("return vim.fn.pumvisible() == 0")
end

function choose_action(title)
  ask([[
    local title = ...
    vim.ui.select = function(items, _, choose)
      choose(vim.iter(items):find(function(item) return vim.startswith(item.action.title, title) end))
    end
  ]], title)
  press("gra")
end

await("return vim.bo.omnifunc == 'v:lua.vim.lsp.omnifunc'")
ask("vim.opt.completeopt = { 'menuone', 'noselect' }")
io.write(vim.json.encode(assert(loadstring(steps))() or vim.NIL))
await("return vim.fn.mode() == 'n' and not vim.bo.modified")
vim.fn.jobstop(editor)
