" No word of .ods is reserved, so a keyword is known by where it stands.
if exists("b:current_syntax")
  finish
endif

syntax match odsNumber /\v<(0[xX]\x+|\d+(\.\d+)?([eE][-+]?\d+)?)>/
syntax match odsType /\v<(\u\w*|[su]?i[1-9]\d*|b?f\d+|index)>|[!#]\h[[:alnum:]_.]*/
syntax match odsType /\v<(vector|memref|tensor|complex|tuple)\ze\</
syntax match odsItem /\v^\s*\zs(dialect|use|alias|op|family|enum|flags|type|attr|interface|trait|extern|def|directive|extend|convert|rewrite|pass|target|features|cpus|device|cost)\ze\s+["!#[:alnum:]_]/
syntax match odsClause /\v(^|\{)@1<=\s*\zs(is|implements|reads|writes|allocates|frees|requires|verify|format|region|successor|fold|lower|means|intrinsic|selects|llvm|wraps)\ze(\s+[^=+]|$)/
syntax match odsKeyword /\v\.@1<!<(if|then|else|let|do|lowers|for|in|ends|as|generic|and|or|not)>:@!/
syntax match odsString /\v"(\\.|[^"\\])*"?/
syntax match odsComment "//.*" contains=@Spell
syntax match odsDoc "///\%(/\)\@!.*" contains=@Spell

highlight default link odsNumber Number
highlight default link odsType Type
highlight default link odsItem Keyword
highlight default link odsClause Statement
highlight default link odsKeyword Conditional
highlight default link odsString String
highlight default link odsComment Comment
highlight default link odsDoc SpecialComment

let b:current_syntax = "ods"
