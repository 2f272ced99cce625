# shellcheck shell=bash
# With no match, bash falls back on file names.
_nightjar() {
    local options='--bind --port --set --check --kill --stderr --verbose --help --version'
    COMPREPLY=()
    case $3 in
    --port | --set) compopt +o default ;;
    *) [[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$options" -- "$2") ;;
    esac
}
complete -o default -F _nightjar nightjar
