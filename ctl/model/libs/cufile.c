// SPDX-License-Identifier: GPL-2.0
/* cuFile's variables. Its cufile.json is in model/storage.h. */
#include "model/libs/library.h"

const struct library cufile_library = {
	.name = "cuFile",
	.prefix = "CUFILE_",
	.public_settings = "CUFILE_ENV_PATH_JSON CUFILE_LOGFILE_PATH CUFILE_LOGGING_LEVEL",
};
