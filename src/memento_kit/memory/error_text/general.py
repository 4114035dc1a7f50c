"""The words that unrelated failures share. An error must have another to be recognised."""

_GRAMMAR = """
a about after again all already an and another any are aren as at be been before but by can cannot
could couldn did didn do does doesn don due during e for from had has have here in into is isn it
its may more most must n no non not of on one only or other out please s see should some such t than
that the there this to too up was were when while will with without won you your
"""
_FAILURE = """
abort aborted aborting assert assertion bad broken bug call called cancelled caught caused code
command commands compilation compile completed core crash crashed critical denied details dumped
encountered err errno error errors exception exceptions execute execution exit exit-code exited
exiting fail failed failing fails failure failures fatal fault finished found generated happened
handling above illegal info internal interrupted invalid killed last line lines message missing
occurred ok panic panicked passed previous problem problems raised recent result return returned
segmentation signal skipped something stack status stop stopped terminated thread main thrown trace
traceback try unable uncaught unexpected unhandled unknown warning warnings went wrong non-zero zero
"""
_THINGS = """
access argument arguments attribute bool build case cases check checks column connect connection
defined dict directory eof exist exists expected false file files find float folder forbidden
function gateway got http identifier index input int job key list load method module name named
nil none null number open operation option os path permission permitted pipe process
program properties property range read reading reference refused request resolve run running script
server service step str string suite suites symbol syntax target task
test tests time timed timeout token total true type unauthorized unavailable undefined unrecognized
usage value write bounds len mismatched types
"""
_TOOLS = """
bash cargo cc collect dash fish gcc git go java javac lang ld make node npm pip pnpm py pytest python
sh subprocess yarn zsh
"""
_ERROR_NAMES = """
assertionerror attributeerror calledprocesserror eacces elifecycle enoent eperm filenotfounderror
illegalargumentexception illegalstateexception importerror indexerror ioerror ioexception
keyboardinterrupt keyerror module_not_found modulenotfounderror nameerror nullpointerexception
oserror permissionerror referenceerror runtimeerror runtimeexception syntaxerror timeouterror
typeerror valueerror
"""
GENERAL_WORDS = frozenset(f"{_GRAMMAR} {_FAILURE} {_THINGS} {_TOOLS} {_ERROR_NAMES}".split())

# Lines that fit any failure though they have other words, such as a tool's summary. As stable words.
GENERAL_LINES = (
    r"error could not compile \S+(?: \w+ \S+)?(?: \w+)? due to.*"
    r"|(?:typeerror )?\w+ object is not (?:callable|iterable|subscriptable)"
    r"|make(?: \S+){0,2} error"
    r"|(?:error )?failed to push some refs(?: to.*)?"
    r"|npm (?:err|error) (?:a complete log|command failed|lifecycle script|path|errno|syscall).*"
    r"|for more information about (?:this|an) error.*"
    r"|some errors have detailed explanations.*"
    r"|error subprocess-exited-with-error"
    r"|automatic merge failed fix conflicts.*"
    r"|(?:error )?test failed to rerun pass.*"
    r"|test result failed.*"
    r"|the above exception was the direct cause.*"
    r"|interrupted errors? during collection"
    r"|(?:importerror while importing test module|error collecting).*"
)
