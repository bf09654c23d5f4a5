"""What stands between a name and its value in an assignment, in any language's syntax."""

from __future__ import annotations

from . import takers, values

NO_PARAMETERS = rb"\((?:&?self)?\)(?:(?::|[ ]->)?[ ][\w&' ]{1,16}?)?"  # after a getter's name, and with its type
# The ways to tie a value to the name just before. Only a tag, a sign and a space allow an unquoted value.
LINK = rb"""(?x)
    (?P<tag> (?: ["'] (?:[ ](?!(?i:value))\w+=["']\w+["']){0,3} )? > (?:<!\[CDATA\[)? )
  | (?P<closed> (?: (?:[ ]\*)?["'`] | [\])] | \*{1,2} | </(?:b|strong|code|em|label|span)> ){0,3} ) (?:
      (?P<valued>   [ ](?i:value)=(?=["']) )
    | (?P<returned> (?: %b [ ] (?: \{ | =>? ) | :[ ]\w+[ ]\{ | [ ]by[ ]lazy[ ]\{ | [ ]=[ ]\(\)[ ]=> )
                    [ ] (?:return[ ])? (?=["']) )
    | (?P<typed>    (?: (?: \[\w*\] (?:[ ][A-Z_]+)? | [ ]\{[ ]get;[ \w;]{0,24}\}
                        | :[ ]?[&A-Za-z\[][\w'\[\]<>|?.&,; ]{1,32}? | [ ](?:A[Ss][ ])?[\w\[\]]+(?:\([0-9]+\))? ) [ \t]++
                    | (?: :[ ]?&? | [ ]As[ ] ) (?i:str(?:ing)?) )
                    :?=[ \t]*+(?=[\w:.*]{0,40}(?:\((?:\w+=)?)?[a-zA-Z@]?\#?["'`]) )
    | (?P<sign>     (?:\[[0-9]{1,3}\](?==))? (?:[ ][\[(][\w *=,'-]{1,60}[\])]){0,3} [ \t]*
                    (?: (?<![A-Z]) => | =>(?=[ "']) | <-(?=[ ]) | [:?+]{0,3}=(?!=[ ="']) | :(?!:)
                      | ::(?=[ ][\w+/]{8}) | \xef\xbc\x9a | (?<=[ ])(?:%b) )
                    (?: \*\*(?=[ ]) | </\w+> )? [ \t]* )
    | (?P<fallback> [ ]? (?: \|\|=? | \?\?=? | \?: | or(?=[ ]) | \{
                    | ,[ ]? (?:\w+=(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]{1,40}),[ ]?){0,6}?
                      (?:default|fallback|unset|with\b)\w*[ ]?[=:]
                    | \|[ ]?default\( | %b(?:\|_?\|)? ) [ \t]* )
    | (?P<piped>    [ ]?\|[ ]?default[ ] )
    | (?P<tagged>   [ ]+string[ ]+`[^`\n]{0,200}?(?:env-?)?[dD]efault: )
    | (?P<paired>   [ ]to[ ](?=") )
    | (?P<compared> [ ]? (?: [!=]==? | (?:-[ci]?)?(?:eq|ne)(?=[ ]) | \.(?i:equals\w*|toBe|toEqual)\( ) [ \t]* )
    | (?P<among>    [ ](?:not[ ])?in[ ][(\[{] )
    | (?P<typed_in> (?:\.clear\(\))? \.(?:fill|type|send_?[kK]eys|(?:set|with)Value)\([ ]? )
    | (?P<argument> ,[ \t]* )
    | (?P<call>     \??\([ ]? )
    | (?P<space>    [ \t]+ ) )
""" % (NO_PARAMETERS, takers.VALUE_FLAG.encode(), values.FALLBACK_CALL)
# What may stand between a sign and its literal.
LEAD_IN = rb"""(?x)
    (?P<fallback> [\w.$?]{1,60} (?:[(\[][ ]?["']?[\w.-]{1,60}["']?[ ]?[)\]])?
                  [ ](?:\|\||\?\?|\?:|or|if[ ][^\n"']{1,60}?[ ]else)[ \t]+
                | [\w.]{1,40}\(default= | (?:[\w.]{1,24}\([0-9]*\)){1,4}\.default\(
                | \$ENV\{\w+\}[ ](?://|\|\|)[ ] | string\([0-9]+\)[ ] | 0x[0-9a-f]+[ ]
                | [\w.:]{0,40}(?i:env\w*|get)(?:<\w+>)?\([ ]?["'][\w.-]{1,60}["'],[ \t]* )
  | (?P<template> \{\{-?[ ](?:default[ ])? )
  | (?P<list>     (?:\[\]string)? [\[{(](?!\]) [ ]? )
  | (?P<call>     (?: (?:new[ ]|&)? (?:\[\])? [\w.:<>$]{1,48} !? \([ ]? (?:\w+[ ]?[=:][ ]?)? ){1,3}
                | (?:\w+\.)?pack[ ] )
"""
CONDITION = rb"""(?:[^\n"'?;,]|"[\w.-]{0,40}"|'[\w.-]{0,40}'){1,80} \? (?:[\w.$!]{1,60} : )?"""
# What leads from one value to the next of the same name.
NEXT_LITERAL = rb"[ ]?(?:\+|=>|\.|(?P<comma>,|(?<![ ]):)|(?P<otherwise>->|:|if [^\n]{1,80}? else ))?[ \t]*"
NEXT_BARE = rb"[,;]? +(?![\w.-]+[=:]|[a-z]+[0-9]\s)"  # no setting, and no program such as python3
