# Where the rig is built: outside the checkout, so that every clone shares it.
# shellcheck shell=bash disable=SC2034 # for those who source this
RIG_CACHE=$(realpath -m "${KERNEL_RIG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/papi-rdpmc/kernel-rig}")
