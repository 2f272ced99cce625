#compdef nightjar

_arguments -S \
    '*--bind=[listen here only]:address:_alternative "hosts\:host\:_hosts" "files\:socket\:_files"' \
    '--port=[listen on this port]:port:' \
    '*--set=[override a setting]:NAME=VALUE:' \
    '--check[report faults in the configuration, and do not start]' \
    '--kill[stop the server that runs with these arguments]' \
    '--stderr[log to stderr even if log_file is set]' \
    '(-v --verbose)'{-v,--verbose}'[log more]' \
    '(- *)'{-h,--help}'[show the usage]' \
    '(- *)'{-V,--version}'[show the version]' \
    '*:music folder or configuration file:_files'
