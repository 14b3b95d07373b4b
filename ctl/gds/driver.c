// SPDX-License-Identifier: GPL-2.0
#include "gds/driver.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "parse/storage.h"
#include "sys/fs.h"

static const char *log_path;

/* Returns the path of an in-memory file that holds @text, so that nothing can be left on disk. */
static const char *memory_file(const char *text)
{
	int fd = memfd_create("gdrctl", MFD_CLOEXEC);
	size_t len = strlen(text);

	return fd >= 0 && write(fd, text, len) == (ssize_t)len ? fmt("/proc/self/fd/%d", fd) : NULL;
}

/* The site's other settings are kept, since they choose between the direct routes. */
static int configure(const struct cufile_config *site, struct fault *fault)
{
	const struct fs live = FS_LIVE;
	const char *text, *error, *path;
	char *data = fmt("{}");
	size_t len = strlen(data);

	if (unread(site->file) ||
	    (known(site->file) && fs_read(&live, site->file.text, &data, &len)))
		return fault_unsupported(fault, STEP_OPEN, "cufile.json cannot be read");
	text = cufile_forbid_compat(data, len, &error);
	if (!text)
		return fault_set(fault, STEP_OPEN, 0, "%s, %s", site->file.text, error);
	path = memory_file(text);
	log_path = memory_file("");
	if (!path || !log_path)
		return fault_set(fault, STEP_OPEN, errno, "creating a temporary cufile.json");
	setenv("CUFILE_ENV_PATH_JSON", path, 1);
	setenv("CUFILE_LOGFILE_PATH", log_path, 1);
	setenv("CUFILE_ALLOW_COMPAT_MODE", "false", 1);
	unsetenv("CUFILE_FORCE_COMPAT_MODE");
	return 0;
}

/* The first error in the log is the cause; later ones only pass it on. */
static void take_error(char *line, void *data)
{
	const char *level = strstr(line, " ERROR "), **first = data;

	if (level && !*first)
		*first = text_trim(level + strlen(" ERROR "));
}

int gds_driver_fault(struct fault *fault, enum step step, const char *call, int code)
{
	const struct fs live = FS_LIVE;
	const char *logged = NULL;

	fs_each_line(&live, log_path, take_error, &logged);
	return fault_set(fault, step, 0, "%s: %s%s%s", call, cufile_error_text(code),
			 logged ? "; cuFile's log says: " : "", logged ? logged : "");
}

const struct cufile_lib *gds_driver_open(const struct storage *storage, struct fault *fault)
{
	const struct cufile_lib *cufile;
	cufile_status status;
	const char *why;

	if (configure(&storage->config, fault))
		return NULL;
	cufile = cufile_load(storage->library.text, &why);
	if (!cufile) {
		fault_unsupported(fault, STEP_OPEN, why);
		return NULL;
	}
	status = cufile->cuFileDriverOpen();
	if (!status.err)
		return cufile;
	gds_driver_fault(fault, STEP_OPEN, "cuFileDriverOpen", (int)status.err);
	return NULL;
}

void gds_driver_close(const struct cufile_lib *cufile)
{
	if (cufile && cufile->cuFileDriverClose_v2)
		cufile->cuFileDriverClose_v2();
}

int gds_driver_register(const struct cufile_lib *cufile, struct gds_file *file, struct fault *fault)
{
	cufile_descriptor descriptor = { .type = CUFILE_HANDLE_FD };
	cufile_status status;

	descriptor.fd = file->fd;
	status = cufile->cuFileHandleRegister(&file->handle, &descriptor);
	if (!status.err)
		return 0;
	file->handle = NULL;
	return gds_driver_fault(fault, STEP_REGISTER, "cuFileHandleRegister", (int)status.err);
}
