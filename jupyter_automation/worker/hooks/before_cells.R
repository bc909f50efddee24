local({
  executor <- environment(base::quit)
  replace <- function(name, method) {
    unlockBinding(name, executor)
    assign(name, method, envir = executor)
  }

  # IRkernel's own quit() forgets the status, and lets the cell go on.
  original <- executor$quit
  replace("quit", function(save = "default", status = 0, runLast = TRUE) {
    original("no", status, runLast)
    flush.console()
    exit <- list(ename = "SystemExit", evalue = as.character(as.integer(status)))
    executor$send_response("automation_note", executor$current_request, "iopub", exit)
    # As an interrupt, which a handler of errors does not catch.
    signalCondition(structure(list(), class = c("interrupt", "condition")))
  })

  # These ask even when they are told that nobody can answer.
  refuse <- function(prompt = "") {
    stop("the notebook asked \"", prompt, "\", and nobody is there to answer.", call. = FALSE)
  }
  replace("readline", refuse)
  replace("get_pass", refuse)
})
