//! The player, through `cogc play` and shipped games: what scripts see, and the pixels of the last frame.
