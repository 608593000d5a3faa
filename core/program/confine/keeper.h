#pragma once

/// The parent of a program that is not confined, and so can start processes. A process group would not do, because a
/// process can leave it, and only the foreground group can read from a terminal.
namespace kp {

/// From now on SIGTERM waits for keepProgram(), and comes when the thread that started this process ends.
/// Throws std::system_error.
void becomeKeeper();

/// Returns only in a new process, which is to become the program. This one waits for the program's end or for SIGTERM,
/// kills all that descend from it, and ends as the program did. Throws std::system_error.
void keepProgram();

} // namespace kp
