/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How translated code describes a memory access to its helper. */
#ifndef RIG_ACCESS_H
#define RIG_ACCESS_H

/* With neither of the first two bits, it only moves lines. */
#define ACCESS_IS_LOAD 1U
#define ACCESS_IS_STORE 2U
#define ACCESS_AFTER_LOAD 4U /* of the same instruction */
#define ACCESS_LAST_BYTE_SHIFT 8
#define ACCESS_MMU_SHIFT 16

#endif
