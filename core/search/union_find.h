#pragma once

// The item that stands for an item's set. leader[item] is the item itself, or one nearer to that.
static inline int find_leader(int *leader, int item) {
    while (leader[item] != item) {
        leader[item] = leader[leader[item]];
        item = leader[item];
    }
    return item;
}
