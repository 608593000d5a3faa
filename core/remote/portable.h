#pragma once

#include "core/remote/remote_devices.h"
#include "core/worker/environment.h"

namespace kp {

/// Writes a .tar.gz with this kpad and every library that it loads, the C library too, so that it runs on any Linux
/// of this processor type. It unpacks into the folder kpad-VERSION, with the program at bin/kpad.
void writePortableArchive(const Environment& environment, const fs::path& archive, const std::stop_token& stop = {});

/// Unpacks such an archive under the home folder of the device's SSH host, and gives the device set up to use it.
/// Throws Error for a device that is a command, and where the copy does not run there.
RemoteDevice installOn(const Environment& environment, RemoteDevice device, const std::stop_token& stop = {});

} // namespace kp
