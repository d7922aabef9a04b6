/// A shell that can complete the program's command lines.
public enum Shell: String, CaseIterable, Sendable {
  case bash, zsh, fish
}

extension Program {
  /// The completion script. It holds no table of its own, but asks the program at each Tab, so
  /// it never goes stale.
  public func completionScript(for shell: Shell) -> String {
    let (verb, files) = (CompletionQuery.verb, CompletionQuery.filesMark)
    switch shell {
    case .bash:
      return #"""
        # shellcheck shell=bash
        _\#(name)() {
          local line=${COMP_LINE:0:COMP_POINT} words=() word='' quote='' char i
          # Bash's own words break at = and : and keep their quotes, so the line is split here.
          for ((i = 0; i < ${#line}; i++)); do
            char=${line:i:1}
            if [[ $char == \\ && $quote != "'" ]]; then word+=${line:++i:1}
            elif [[ $char == "$quote" ]]; then quote=''
            elif [[ -z $quote && $char == [\"\'] ]]; then quote=$char
            elif [[ -n $quote || $char != [[:space:]] ]]; then word+=$char
            elif [[ -n $word ]]; then words+=("$word") word=''
            fi
          done
          COMPREPLY=()
          local candidate
          while IFS= read -r candidate; do
            if [[ $candidate == \#(files) ]]; then
              compopt -o default
            elif [[ -n $quote ]]; then
              COMPREPLY+=("$candidate")
            else
              [[ $word == *[=:]* ]] && candidate=${candidate#"${word%"${word##*[=:]}"}"}
              COMPREPLY+=("$(printf %q "$candidate")")
            fi
          done < <("${1/#\~/$HOME}" \#(verb) "${words[@]:1}" "$word" 2>/dev/null)
        }
        complete -F _\#(name) \#(name)
        """#
    case .zsh:
      return #"""
        #compdef \#(name)
        _\#(name)() {
          local -a found
          found=(${(f)"$(${~words[1]} \#(verb) "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
          if [[ $found[1] == \#(files) ]]; then
            compset -P '--*='
            _files
          else
            compadd -M 'm:{a-zA-Z}={A-Za-z}' -a found
          fi
        }
        if [[ $funcstack[1] == _\#(name) ]]; then _\#(name) "$@"; else compdef _\#(name) \#(name); fi
        """#
    case .fish:
      return #"""
        function __\#(name)_complete
            set -l words (commandline -opc)
            set -l word (commandline -ct)
            set -l plain (string unescape -- $word)
            set -l found ($words[1] \#(verb) $words[2..] "$plain" 2>/dev/null)
            if test "$found[1]" = \#(files)
                __fish_complete_path $word
            else
                string join \n -- $found
            end
        end
        complete -c \#(name) -f -a '(__\#(name)_complete)'
        """#
    }
  }
}
