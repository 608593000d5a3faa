#pragma once

namespace kp {

/// Returns in a child process, and again in a new one whenever that calls restartSupervised(). This process only waits,
/// and ends as its last child does. Call it before any thread starts.
void superviseChildren();

[[noreturn]] void restartSupervised();

/// Ends this process after so long, unless it is called again before. Nothing that the process does can delay that.
void endUnlessRenewed(unsigned seconds);

} // namespace kp
