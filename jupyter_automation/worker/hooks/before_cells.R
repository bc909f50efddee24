# IRkernel's own quit() forgets the status, and lets the cell go on.
local({
  executor <- environment(base::quit)
  original <- executor$quit
  unlockBinding("quit", executor)
  assign("quit", envir = executor, function(save = "default", status = 0, runLast = TRUE) {
    original("no", status, runLast)
    flush.console()
    exit <- list(ename = "SystemExit", evalue = as.character(as.integer(status)))
    executor$send_response("automation_note", executor$current_request, "iopub", exit)
    # As an interrupt, which a handler of errors does not catch.
    signalCondition(structure(list(), class = c("interrupt", "condition")))
  })
})
