-- queued -> running. arg is the worker. See claim in shared/claims.lua, which update.lua uses too.
return claim(arg)
