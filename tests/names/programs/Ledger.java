// The argument is the number of rounds.
public class Ledger {
    static int planted(int seed) {
        for (int i = 0; i < 100000; i++) seed = (seed ^ seed >> 7) * 31 + i;
        return seed;
    }

    static int lesser(int seed) {
        for (int i = 0; i < 30000; i++) seed = (seed ^ seed >> 5) * 17 + i;
        return seed;
    }

    public static void main(String[] arguments) {
        int seed = 1;
        for (int i = Integer.parseInt(arguments[0]) * 100; i > 0; i--) seed = lesser(planted(seed));
        System.out.println(ProcessHandle.current().pid() + " " + seed);
    }
}
