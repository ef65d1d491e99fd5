# Loads fixpix's completion script as a user's shell does, and asks it for words.
source /usr/share/bash-completion/bash_completion
source <(fixpix completion bash)
compopt() { :; } # the builtin works only while a key is being handled

# completes LINE WORDS fails unless a Tab at the end of LINE offers just those words.
completes() {
  COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY=()
  read -ra COMP_WORDS <<<"$1"
  [[ $1 != *' ' ]] || COMP_WORDS+=('')
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  $(complete -p fixpix | sed -E 's/.* -F (\S+) .*/\1/')
  [ "${COMPREPLY[*]%% *}" = "$2" ] || { echo "'$1' completes to '${COMPREPLY[*]}', not '$2'" && exit 1; }
}

completes 'fixpix desc' describe
completes 'fixpix run imagenet-' 'imagenet-eval imagenet-train'
completes 'fixpix run keras photos --shuffle-' --shuffle-window
completes 'fixpix run keras photos --cache ' 'none encoded packed decoded'
completes 'fixpix demo --recipe sim' simclr
completes 'fixpix presets pix' pix2pix
