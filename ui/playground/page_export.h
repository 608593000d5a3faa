#pragma once

namespace kp::ui {

class Banner;
class Machine;
class Session;

/// Asks for a file, and writes the last run there as an HTML page. It reports in the banner.
void exportLastRun(const Session& session, Machine& machine, Banner& messages);

} // namespace kp::ui
