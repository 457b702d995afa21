/* One entry, of which every rank writes its block. */
#ifndef CSPARSE_RANKS_JOINT_ENTRY_H
#define CSPARSE_RANKS_JOINT_ENTRY_H

#include "serialize/ranks/team.h"

/* At most the records of this rank's part. */
int64_t joint_entry_records(const step *s);

/* Collective, and agreed. */
csparse_status write_joint_entry(const step *s);

#endif
