/* Built twice. The two have the same layout but frames of different sizes, so a stale rule loses the stack.
 */
void call_back(void (*function)(void));

void call_back(void (*function)(void)) {
    volatile char room[FRAME_SIZE];
    room[0] = 0;
    function();
    room[1] = room[0];
}
