# shellcheck shell=bash
# Completes kpad's commands and options from its own help, so that the two never differ. Anything else is a file.

_kpad() {
    local current=$2 previous=$3 command=("$1") help word words=
    help=$("$1" --help)
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == -- ]]; then # The rest belongs to the program of kpad exec.
            COMPREPLY=()
            return
        elif [[ $help == *Subcommands:*$'\n  '"$word "* ]]; then
            command+=("$word")
            help=$("${command[@]}" --help)
        fi
    done

    if [[ $previous == --device ]]; then
        words="auto $("$1" device list 2>/dev/null | cut -d ' ' -f 1)"
    elif [[ $current == -* ]]; then
        words=$(sed -nE 's/^  (-.,)?(--[a-z0-9-]+).*/\2/p' <<<"$help")
    elif [[ $help == *Subcommands:* ]]; then
        words=$(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"${help#*Subcommands:}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _kpad kpad
